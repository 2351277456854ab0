"""Will a stack tokenize this model the way it was trained?"""
