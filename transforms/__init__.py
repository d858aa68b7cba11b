"""One module or folder a stage: plain typed functions, and a thin Beam transform over them."""
