"""What keeps a stored run re-executing when prompts, defaults and rules improve."""
