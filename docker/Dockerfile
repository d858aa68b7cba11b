# A Beam worker with gift, ffmpeg and the default models. From the repository's root:
#   docker build --platform linux/amd64 -f docker/Dockerfile --target cpu -t IMAGE .      (or --target gpu)
# Python's and Beam's versions must be the launcher's.
# Keep keys out of the image: workers read them with --worker_secret (docs/scale.md).
FROM apache/beam_python3.11_sdk:2.77.0 AS beam

FROM python:3.11-slim-bookworm AS cpu
RUN apt-get update && apt-get install -y --no-install-recommends ffmpeg && rm -rf /var/lib/apt/lists/*
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY requirements.txt pyproject.toml setup.py README.md LICENSE /source/
COPY gift /source/gift
COPY pipelines /source/pipelines
COPY transforms /source/transforms
COPY schemas /source/schemas
COPY model /source/model
COPY runtime /source/runtime
RUN pip install --no-cache-dir --constraint /source/requirements.txt '/source[aws,gcp]' && rm -rf /source
ENV GIFT_CACHE=/models/gift HF_HOME=/models/hub RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
RUN gift doctor --fetch
ENTRYPOINT ["/opt/apache/beam/boot"]

FROM cpu AS gpu
# Dataflow mounts the driver here; torch brings the rest of CUDA.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
