"""Ready-made tools. They use only the names that users can, so each is also an example of building on them."""
