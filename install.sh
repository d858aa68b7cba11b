#!/bin/sh
# Installs pinned packages into .venv, for the Makefile. A machine without a GPU is spared what only a GPU needs.
set -eu

install() {
    .venv/bin/uv pip install --quiet --system-certs --python .venv/bin/python --constraint requirements.txt "$@"
}

echo "Installing $*" >&2
if command -v nvidia-smi >/dev/null || [ "$(uname)" != Linux ]; then
    install "$@"
    exit
fi
if [ ! -e .venv/without-gpu.txt ]; then
    if UV_HTTP_RETRIES=0 install --torch-backend cpu "$@" 2>.venv/cpu-torch.log; then
        exit
    fi
    echo "torch's CPU build cannot be had here (.venv/cpu-torch.log says why), so it comes with CUDA's libraries." >&2
    echo triton >.venv/without-gpu.txt
fi
install --excludes .venv/without-gpu.txt "$@"
