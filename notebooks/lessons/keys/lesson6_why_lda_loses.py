KEY = []
