"""Makes the weights of the story models. See docs/stories.md."""
