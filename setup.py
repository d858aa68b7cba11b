"""Installs the six top-level folders as one package, `gift`."""

from setuptools import find_namespace_packages, setup

ROOMS = {"gift": "gift"} | {f"gift.{room}": room for room in ("pipelines", "transforms", "schemas", "model", "runtime")}

setup(
    package_dir=ROOMS,
    packages=[
        *ROOMS,
        *(
            f"{name}.{inner}"
            for name, folder in ROOMS.items()
            for inner in find_namespace_packages(folder, exclude=["*__pycache__"])
        ),
    ],
    package_data={"": ["py.typed", "*.json", "*.txt", "*.safetensors", "*.onnx", "*.html", "*.css", "*.js"]},
)
