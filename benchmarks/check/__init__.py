"""`gift check`, on statements that a model wrote from the frames without having seen the verifier."""
