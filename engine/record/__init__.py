"""What a run stores. These structures are the stored format."""
