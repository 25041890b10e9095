"""Live classes on the server: the lecturer's socket, the students' sockets, and their light page."""
