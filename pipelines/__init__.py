"""The Beam graph, its plan and its runners."""
