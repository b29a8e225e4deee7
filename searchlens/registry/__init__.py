"""What is on offer, and the plug-ins that add to it."""
