"""A folder a stage, in the order of the flow, over engine/ and networks/."""
