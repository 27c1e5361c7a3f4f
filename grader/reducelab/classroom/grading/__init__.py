"""From a stored file to a stored result.

A Job names everything that its result depends on, and the Store keeps each result under that name.
So resuming, regrading and sharing work over Slurm are one thing: doing the jobs that have none.
"""
