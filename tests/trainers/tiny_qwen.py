"""Saves Qwen3-VL or Qwen2.5-Omni, tiny and with random weights: `tiny_qwen.py vl|omni FOLDER TOKENIZER TEMPLATE`.

It runs in a trainer's environment, so that the files are those of its transformers.
"""

import json
import sys
from pathlib import Path

import torch
import transformers as hf

FIRST_CONTROL_ID = 151643  # ms-swift has Qwen's ids written into its code.
VL_CONTROLS = "endoftext im_start im_end object_ref_start object_ref_end box_start box_end quad_start quad_end "
VL_CONTROLS += "vision_start vision_end vision_pad image_pad video_pad"
OMNI_CONTROLS = "endoftext im_start im_end AUDIO audio_bos audio_eos box_end quad_start quad_end "
OMNI_CONTROLS += "vision_bos vision_eos vision_pad IMAGE VIDEO"
WIDTH = 32
TEXT = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "vocab_size": 151936,
    "initializer_range": 0.2,
    "rope_parameters": {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [4, 2, 2]},
}
VISION = {"depth": 2, "hidden_size": WIDTH, "intermediate_size": WIDTH, "num_heads": 2, "out_hidden_size": WIDTH}


def tokenizer_from(path, controls, **named):
    """Another model's pieces, filled up to Qwen's size."""
    pieces = json.loads(Path(path).read_text())["model"]
    vocabulary = {text: at for text, at in pieces["vocab"].items() if not text.startswith("<|")}
    taken = set(vocabulary.values())
    vocabulary |= {f"unused{at}": at for at in range(FIRST_CONTROL_ID) if at not in taken}
    tokens = [f"<|{name}|>" for name in controls.split()]
    vocabulary |= {token: at for at, token in enumerate(tokens, FIRST_CONTROL_ID)}
    merges = [tuple(pair.split(" ") if isinstance(pair, str) else pair) for pair in pieces["merges"]]
    tokenizer = hf.Qwen2Tokenizer(vocabulary, merges, eos_token="<|im_end|>", **named)
    tokenizer.add_tokens(tokens, special_tokens=True)
    return tokenizer


def seeing(tokenizer_path, template):
    sizes = {"patch_size": 16, "size": {"shortest_edge": 32 * 32, "longest_edge": 128 * 128}}
    processor = hf.Qwen3VLProcessor(
        image_processor=hf.Qwen2VLImageProcessor(**sizes),
        video_processor=hf.Qwen3VLVideoProcessor(),
        tokenizer=tokenizer_from(tokenizer_path, VL_CONTROLS),
        chat_template=template,
    )
    config = hf.Qwen3VLConfig(
        text_config=TEXT | {"head_dim": 16}, vision_config=VISION | {"deepstack_visual_indexes": [0]}
    )
    return processor, hf.Qwen3VLForConditionalGeneration(config)


def hearing(tokenizer_path, template):
    named = {f"{medium}_token": f"<|{medium.upper()}|>" for medium in ("image", "video", "audio")}
    named |= {f"{part}_token": f"<|{part}|>" for part in ("audio_bos", "audio_eos", "vision_bos", "vision_eos")}
    processor = hf.Qwen2_5OmniProcessor(
        image_processor=hf.Qwen2VLImageProcessor(),
        video_processor=hf.Qwen2VLVideoProcessor(),
        feature_extractor=hf.WhisperFeatureExtractor(feature_size=128, chunk_length=90),
        tokenizer=tokenizer_from(tokenizer_path, OMNI_CONTROLS, extra_special_tokens=named),
        chat_template=template,
    )
    audio = {"encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": WIDTH, "d_model": WIDTH}
    thinker = {
        "text_config": TEXT,
        "vision_config": VISION | {"fullatt_block_indexes": [1]},
        "audio_config": audio | {"output_dim": WIDTH, "initializer_range": 0.2},
        "vision_start_token_id": 151652,
    }
    config = hf.Qwen2_5OmniConfig(thinker_config=thinker, enable_audio_output=False)
    return processor, hf.Qwen2_5OmniForConditionalGeneration(config)


if __name__ == "__main__":
    kind, folder, tokenizer_path, template_path = sys.argv[1:]
    torch.manual_seed(0)
    for part in {"vl": seeing, "omni": hearing}[kind](tokenizer_path, Path(template_path).read_text()):
        part.save_pretrained(folder)
    torch.save({}, Path(folder) / "spk_dict.pt")  # Omni's voices, which it always looks for.
