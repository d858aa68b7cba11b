"""Whisper's two halves as plain functions of tensors, over transformers' weights, so that each exports as one graph."""

import torch
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx
from torch.nn.functional import gelu, scaled_dot_product_attention
from transformers import WhisperModel

from gift.runtime.pretrained import load_pretrained
from gift.runtime.whisper_encoder import embed_mel
from gift.transforms.networks.whisper_config import alignment_heads


class Encoder(nn.Module):
    def __init__(self, whisper: WhisperModel) -> None:
        super().__init__()
        self.encoder = whisper.encoder
        self.cross_attentions = nn.ModuleList(layer.encoder_attn for layer in whisper.decoder.layers)

    def forward(self, mel: Tensor) -> tuple[Tensor, ...]:
        """[1, bands, 3000] -> each decoder layer's keys and values of the sound, [heads, 1500, head width] each."""
        hidden = embed_mel(self.encoder, mel)
        for layer in self.encoder.layers:
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            queries, keys, values = attention.q_proj(normed), attention.k_proj(normed), attention.v_proj(normed)
            attended = _FusedAttention.apply(queries, keys, values, attention.num_heads)
            hidden = _feed_forward(layer, hidden + attention.out_proj(attended))
        hidden = self.encoder.layer_norm(hidden)
        outputs = []
        for attention in self.cross_attentions:
            outputs.append(_by_head(attention.k_proj(hidden), attention))
            outputs.append(_by_head(attention.v_proj(hidden), attention))
        return tuple(outputs)


class DecoderStep(nn.Module):
    """One step of the decoder, for several hypotheses about one sound."""

    def __init__(self, whisper: WhisperModel, alignment_heads: list[list[int]]) -> None:
        super().__init__()
        self.decoder = whisper.decoder
        self._alignment_heads = alignment_heads
        table = self.decoder.embed_tokens.weight
        vocabulary, width = table.shape
        self.head = nn.Linear(width, vocabulary, bias=False, device="meta")
        self.head.weight = table
        self.register_buffer("table", table.detach().half())  # As the weights are published, and half the memory.

    def forward(self, tokens: Tensor, position: Tensor, past: Tensor, *cross: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`past` is [2 * layers, hypotheses, heads, steps, head width], and `cross` is the encoder's output.

        Gives the next token's logits, `past` one step longer, and [alignment heads, 1500] scores on the sound.
        """
        hidden = self.table[tokens].to(past.dtype) + self.decoder.embed_positions.weight[position]
        present, scores = [], []
        for at, layer in enumerate(self.decoder.layers):
            hidden, keys, values = _self_attention(layer, hidden, past[2 * at], past[2 * at + 1])
            hidden, layer_scores = _cross_attention(layer, hidden, cross[2 * at], cross[2 * at + 1])
            hidden = _feed_forward(layer, hidden)
            present += [keys, values]
            scores.append(layer_scores)
        alignment = torch.stack([scores[layer][head, 0] for layer, head in self._alignment_heads])
        return self.head(self.decoder.layer_norm(hidden)), torch.stack(present), alignment


def load_halves(name: str) -> tuple[Encoder, DecoderStep]:
    whisper = load_pretrained("WhisperModel", name)
    return Encoder(whisper), DecoderStep(whisper, alignment_heads(name))


def _self_attention(layer: nn.Module, hidden: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Gives the keys and values too, one step longer."""
    attention, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
    shape = (-1, attention.num_heads, 1, attention.head_dim)
    query = attention.q_proj(normed).reshape(shape)
    keys = torch.cat([keys, attention.k_proj(normed).reshape(shape)], 2)
    values = torch.cat([values, attention.v_proj(normed).reshape(shape)], 2)
    attended = (query * attention.scaling @ keys.transpose(2, 3)).softmax(-1) @ values
    return hidden + attention.out_proj(attended.reshape(-1, attention.embed_dim)), keys, values


def _cross_attention(layer: nn.Module, hidden: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    """Gives the scores too, [heads, hypotheses, 1500]."""
    attention, normed = layer.encoder_attn, layer.encoder_attn_layer_norm(hidden)
    query = _by_head(attention.q_proj(normed) * attention.scaling, attention)
    scores = query @ keys.transpose(1, 2)
    attended = (scores.softmax(-1) @ values).transpose(0, 1)
    return hidden + attention.out_proj(attended.reshape(-1, attention.embed_dim)), scores


def _feed_forward(layer: nn.Module, hidden: Tensor) -> Tensor:
    return hidden + layer.fc2(gelu(layer.fc1(layer.final_layer_norm(hidden))))


def _by_head(states: Tensor, attention: nn.Module) -> Tensor:
    """[n, width] -> [heads, n, head width]"""
    return states.reshape(-1, attention.num_heads, attention.head_dim).transpose(0, 1)


class _FusedAttention(torch.autograd.Function):
    """Exported as ONNX Runtime's fused operator, which never writes out the 1,500 by 1,500 scores."""

    @staticmethod
    def forward(_: FunctionCtx, queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
        split = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (queries, keys, values))
        return scaled_dot_product_attention(*split).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(
        graph: torch.Graph, queries: torch.Value, keys: torch.Value, values: torch.Value, heads: int
    ) -> torch.Value:
        attended = graph.op("com.microsoft::MultiHeadAttention", queries, keys, values, num_heads_i=heads)
        return attended.setType(queries.type())
