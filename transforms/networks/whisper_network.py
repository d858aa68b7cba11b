"""Whisper's two halves as plain functions of tensors, over transformers' weights, so that each exports as one graph."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention


def _heads(states: Tensor, attention: Any) -> Tensor:
    """[n, width] -> [heads, n, head width]"""
    return states.reshape(-1, attention.num_heads, attention.head_dim).transpose(0, 1)


def _feed_forward(layer: Any, hidden: Tensor) -> Tensor:
    return hidden + layer.fc2(gelu(layer.fc1(layer.final_layer_norm(hidden))))


class _SelfAttention(torch.autograd.Function):
    """Exported as ONNX Runtime's fused operator, which never writes out the 1,500 by 1,500 scores."""

    @staticmethod
    def forward(_: Any, queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
        split = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (queries, keys, values))
        return scaled_dot_product_attention(*split).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, queries: Any, keys: Any, values: Any, heads: int) -> Any:
        attended = graph.op("com.microsoft::MultiHeadAttention", queries, keys, values, num_heads_i=heads)
        return attended.setType(queries.type())


def encoder_input(encoder: Any, mel: Tensor) -> Tensor:
    """[1, bands, frames] -> [1, frames / 2, width]"""
    hidden = gelu(encoder.conv2(gelu(encoder.conv1(mel)))).transpose(1, 2)
    return hidden + encoder.embed_positions.weight[: hidden.shape[1]]


class Hear(nn.Module):
    def __init__(self, whisper: Any) -> None:
        super().__init__()
        self.encoder = whisper.encoder
        self.readers = nn.ModuleList(layer.encoder_attn for layer in whisper.decoder.layers)

    def forward(self, mel: Tensor) -> tuple[Tensor, ...]:
        """[1, bands, 3000] -> each decoder layer's keys and values of the sound, [heads, 1500, head width] each."""
        hidden = encoder_input(self.encoder, mel)
        for layer in self.encoder.layers:
            own, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            attended = _SelfAttention.apply(own.q_proj(normed), own.k_proj(normed), own.v_proj(normed), own.num_heads)
            hidden = _feed_forward(layer, hidden + own.out_proj(attended))
        hidden = self.encoder.layer_norm(hidden)
        return tuple(_heads(project(hidden), own) for own in self.readers for project in (own.k_proj, own.v_proj))


class Speak(nn.Module):
    """One step of the decoder, for several hypotheses about one sound."""

    def __init__(self, whisper: Any, timing_heads: list[list[int]]) -> None:
        super().__init__()
        self.decoder, self._timing_heads = whisper.decoder, timing_heads
        table = self.decoder.embed_tokens.weight
        self.head = nn.Linear(*reversed(table.shape), bias=False, device="meta")
        self.head.weight = table
        self.register_buffer("table", table.detach().half())  # As the weights are published, and half the memory.

    def forward(self, tokens: Tensor, position: Tensor, past: Tensor, *heard: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`past` is [2 * layers, hypotheses, heads, steps, head width].

        Gives the next token's logits, `past` one step longer, and [timing heads, 1500] attention scores on the sound.
        """
        hidden = self.table[tokens].to(past.dtype) + self.decoder.embed_positions.weight[position]
        present, scores = [], []
        for at, layer in enumerate(self.decoder.layers):
            own, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            query, key, value = (
                project(normed).reshape(-1, own.num_heads, 1, own.head_dim)
                for project in (own.q_proj, own.k_proj, own.v_proj)
            )
            present += [torch.cat([past[2 * at], key], 2), torch.cat([past[2 * at + 1], value], 2)]
            attended = (query * own.scaling @ present[-2].transpose(2, 3)).softmax(-1) @ present[-1]
            hidden = hidden + own.out_proj(attended.reshape(-1, own.embed_dim))

            reader = layer.encoder_attn
            query = _heads(reader.q_proj(layer.encoder_attn_layer_norm(hidden)) * reader.scaling, reader)
            scores.append(query @ heard[2 * at].transpose(1, 2))
            attended = (scores[-1].softmax(-1) @ heard[2 * at + 1]).transpose(0, 1)
            hidden = _feed_forward(layer, hidden + reader.out_proj(attended.reshape(-1, reader.embed_dim)))
        timing = torch.stack([scores[layer][head, 0] for layer, head in self._timing_heads])
        return self.head(self.decoder.layer_norm(hidden)), torch.stack(present), timing
