"""Each task has one builder: a module that makes the task's queries and gold from a corpus.

question.py says what a builder is given and what it returns, and running.py calls one.
"""
