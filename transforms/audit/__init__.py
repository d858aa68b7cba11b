"""Audit: what can be scored without the video, in our datasets or in anyone's question file."""
