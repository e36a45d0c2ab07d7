"""One client asks language models, for the judge and for every run that needs one."""
