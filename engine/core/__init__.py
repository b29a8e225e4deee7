"""What every search is made of. Nothing here knows any one method."""
