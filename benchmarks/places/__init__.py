"""How often the setting is named rightly, on model-labelled frames."""
