"""Read what each listener has done, choose what their box should hold, and lay it out."""
