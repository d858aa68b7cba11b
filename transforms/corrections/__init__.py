"""People's corrections to a scene. They come after perception, and the records are written anew from them."""
