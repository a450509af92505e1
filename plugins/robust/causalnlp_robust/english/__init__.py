"""Rules that rewrite English reviews so that their labels stay true."""
