"""The measurements that need a GPU, and the page that shows them. See grader/tools/make/gpu.mk."""
