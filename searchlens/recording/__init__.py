"""Records a program that we did not write, through a proxy; and runs it again from the record."""
