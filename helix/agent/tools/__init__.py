"""The seven tools. The server, the commands and the page all reach them through `calls`."""
