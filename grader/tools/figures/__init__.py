"""`make figures`: the lessons' pictures and tables of counts, from runs on the simulator."""
