from intopy.host.front_end import FrontEnd

LANGUAGE = FrontEnd("sums")
