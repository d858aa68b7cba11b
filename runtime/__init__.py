"""What the stages and the model both need, with no domain logic: storage, the hub, devices, the chat client, errors."""
