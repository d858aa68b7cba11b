"""Whisper's two halves as plain functions of tensors, over transformers' weights, so that each exports as one graph."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from transformers import WhisperModel

from gift.runtime.pretrained import load_pretrained
from gift.runtime.whisper_encoder import embed_mel
from gift.transforms.networks.int8.attention import FusedAttention
from gift.transforms.networks.whisper_config import alignment_heads


class Encoder(nn.Module):
    def __init__(self, whisper: WhisperModel) -> None:
        super().__init__()
        self.encoder = whisper.encoder
        attentions = [layer.encoder_attn for layer in whisper.decoder.layers]
        self.cross_projections = nn.ModuleList(half for own in attentions for half in (own.k_proj, own.v_proj))
        self._cross_shape = (-1, attentions[0].num_heads, attentions[0].head_dim)

    def forward(self, mel: Tensor, *padding: Tensor) -> tuple[Tensor, ...]:
        """[1, bands, 2 * states] -> each decoder layer's keys and values of the sound, [heads, states, head width].

        `padding` has each encoder layer's keys and values of the rest of the window, [1, other states, width].
        The same of these states follow in the result.
        """
        hidden, own = embed_mel(self.encoder, mel), []
        for at, layer in enumerate(self.encoder.layers):
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            queries, keys, values = attention.q_proj(normed), attention.k_proj(normed), attention.v_proj(normed)
            own += [keys, values]
            keys, values = torch.cat([keys, padding[2 * at]], 1), torch.cat([values, padding[2 * at + 1]], 1)
            attended = FusedAttention.apply(queries, keys, values, attention.num_heads)
            hidden = _feed_forward(layer, hidden + attention.out_proj(attended))
        hidden = self.encoder.layer_norm(hidden)
        cross = [project(hidden).reshape(self._cross_shape).transpose(0, 1) for project in self.cross_projections]
        return *cross, *own


class DecoderStep(nn.Module):
    """One step of the decoder, for a row on each of several sounds, or for several rows on one."""

    def __init__(self, whisper: WhisperModel, alignment_heads: list[list[int]]) -> None:
        super().__init__()
        self.decoder = whisper.decoder
        self._alignment_heads = alignment_heads
        table = self.decoder.embed_tokens.weight
        vocabulary, width = table.shape
        self.head = nn.Linear(width, vocabulary, bias=False, device="meta")
        self.head.weight = table

    def forward(
        self, tokens: Tensor, position: Tensor, past: Tensor, bias: Tensor, *cross: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`past` is [2 * layers, rows, heads, steps, head width], and each of `cross` [sounds, heads, states, head
        width]. `bias`, [sounds, states], is the logarithm of how many states each one stands for.

        Gives the next token's logits, `past` one step longer, and [rows, alignment heads, states] scores.
        """
        hidden = self.decoder.embed_tokens(tokens) + self.decoder.embed_positions.weight[position]
        present, scores, bias = [], [], bias[:, None, None]
        for at, layer in enumerate(self.decoder.layers):
            hidden, keys, values = _self_attention(layer, hidden, past[2 * at], past[2 * at + 1])
            hidden, layer_scores = _cross_attention(layer, hidden, cross[2 * at], cross[2 * at + 1], bias)
            hidden = _feed_forward(layer, hidden)
            present += [keys, values]
            scores.append(layer_scores)
        alignment = torch.stack([scores[layer][:, head, 0] for layer, head in self._alignment_heads], 1)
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


def _cross_attention(
    layer: nn.Module, hidden: Tensor, keys: Tensor, values: Tensor, bias: Tensor
) -> tuple[Tensor, Tensor]:
    """Gives the scores too, [rows, heads, 1, states]."""
    attention, normed = layer.encoder_attn, layer.encoder_attn_layer_norm(hidden)
    query = attention.q_proj(normed).reshape(-1, attention.num_heads, 1, attention.head_dim)
    scores = query * attention.scaling @ keys.transpose(2, 3)
    attended = (scores + bias).softmax(-1) @ values
    return hidden + attention.out_proj(attended.reshape(-1, attention.embed_dim)), scores


def _feed_forward(layer: nn.Module, hidden: Tensor) -> Tensor:
    return hidden + layer.fc2(gelu(layer.fc1(layer.final_layer_norm(hidden))))
