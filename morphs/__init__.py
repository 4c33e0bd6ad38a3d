"""Cut a body into parts, and give its face and hands their channels."""
