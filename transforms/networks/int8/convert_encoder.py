"""Converts a transformers encoder."""

from pathlib import Path

from gift.runtime.pretrained import load_preprocessor, load_pretrained

GRAPH, TOKENIZER = "encoder.onnx", "tokenizer.json"


def convert(name: str, side: int | None, folder: Path) -> None:
    """Of pictures of that `side`; without one, of text."""
    import torch  # Here, since the process that only runs the graph imports this module too.

    from gift.transforms.networks.int8.onnx_export import export_onnx

    graph = torch.nn.Module()
    graph.model = model = load_pretrained("AutoModel", name, attn_implementation="eager")
    graph.forward = lambda inputs: model(inputs).last_hidden_state
    if side is None:
        tokenizer = load_preprocessor("AutoTokenizer", name)
        tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
        example, varying = tokenizer("Two or three words.", return_tensors="pt").input_ids, {0: [1]}
    else:
        example, varying = torch.zeros(1, 3, side, side), None
        # Resizing the table of positions would be most of a call's work.
        states = torch.zeros(1, 1 + (side // model.config.patch_size) ** 2, model.config.hidden_size)
        positions = model.embeddings.interpolate_pos_encoding(states, *example.shape[2:])
        model.embeddings.interpolate_pos_encoding = lambda *_: positions
    export_onnx(graph, [example], folder / GRAPH, varying, by_token=True)
