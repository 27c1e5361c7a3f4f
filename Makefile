include grader/native.mk
