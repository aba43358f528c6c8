"""The functions that worker processes run. The parent names them in a `Task` and never imports them."""
