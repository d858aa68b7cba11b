"""Perturbed top-k (Cordonnier et al., 2021): a choice of k frames that has a gradient."""

import torch
from torch import Tensor
from torch.autograd.function import FunctionCtx


def hard_top_k(logits: Tensor, k: int) -> Tensor:
    """[..., n] -> [..., k] indices, in time order."""
    return logits.topk(k, dim=-1).indices.sort(dim=-1).values


def perturbed_top_k(logits: Tensor, k: int, samples: int, sigma: float) -> Tensor:
    """[n] -> [k, n]: row i is how often, under noise, each frame is the i-th kept in time order."""
    return _PerturbedTopK.apply(logits, k, torch.randn(samples, len(logits), device=logits.device), sigma)


class _PerturbedTopK(torch.autograd.Function):
    @staticmethod
    def forward(context: FunctionCtx, logits: Tensor, k: int, noise: Tensor, sigma: float) -> Tensor:
        kept = hard_top_k(logits + sigma * noise, k)  # [samples, k]
        context.save_for_backward(kept, noise)
        context.sigma = sigma
        return torch.nn.functional.one_hot(kept, len(logits)).to(logits.dtype).mean(0)

    @staticmethod
    def backward(context: FunctionCtx, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        kept, noise = context.saved_tensors
        gains = gradient.float().gather(1, kept.T).sum(0)  # What each sample's choice adds to the loss.
        # Subtracting the mean changes no expectation, and takes most of the variance away.
        return ((gains - gains.mean()) @ noise / (len(noise) * context.sigma)).to(gradient.dtype), None, None, None
