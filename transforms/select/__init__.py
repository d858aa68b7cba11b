"""Select: the choices that need the whole corpus."""
