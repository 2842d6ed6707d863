"""Run the notebooks through papermill: `make reproduce`, its report, and `make sweep`."""
