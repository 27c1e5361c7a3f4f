# make figures redraws the lessons' pictures and tables. ONLY="03 primer" picks some.
.PHONY: figures
figures: build
	PYTHONPATH=grader:grader/tools $(PYTHON) -m figures $(ONLY)
