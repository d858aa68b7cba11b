"""Attention as one operator of an ONNX graph."""

import functools

import torch
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx
from torch.nn.functional import scaled_dot_product_attention


class FusedAttention(torch.autograd.Function):
    """Exported as ONNX Runtime's fused operator, which neither transposes nor writes out the scores."""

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


def fuse_attention(model: nn.Module) -> None:
    """In those of timm's blocks that do nothing else to their queries and keys."""
    from timm.layers import Attention

    for module in model.modules():
        if type(module) is Attention and {type(module.q_norm), type(module.k_norm), type(module.norm)} == {nn.Identity}:
            module.forward = functools.partial(_attend, module)  # type: ignore[method-assign]


def _attend(attention: nn.Module, tokens: Tensor, **_: object) -> Tensor:
    queries, keys, values = attention.qkv(tokens).split(attention.num_heads * attention.head_dim, 2)
    return attention.proj(FusedAttention.apply(queries, keys, values, attention.num_heads))
