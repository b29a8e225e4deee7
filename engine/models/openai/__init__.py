"""The client for any server that speaks OpenAI's API."""
