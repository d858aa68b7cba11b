"""The stages' names, in order. Apart from the graph, so that `gift --help` imports nothing heavy."""

STAGES = {
    "ingest": "Find the sources, and tell them apart by content.",
    "decode": "Cut clips, with 32 frames and 16 kHz sound each.",
    "transcribe": "Find the words and their times, and when each voice speaks.",
    "embed": "Give each frame a vector.",
    "people": "Link faces and voices into people, and their speech into turns.",
    "perceive": "Gather evidence from faces, voices, words, sounds and the scene.",
    "questions": "Import questions, and ask what the evidence can answer.",
    "score": "Score each frame for each question, and keep 8.",
    "generate": "Write the records.",
    "verify": "Hold each record against its evidence.",
    "shard": "Write the dataset folder.",
}
