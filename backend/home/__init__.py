"""One module per record in a home: its reader, its writer and nothing else."""
