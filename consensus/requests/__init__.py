"""What a user can ask for, in a request, a pack or command-line flags."""
