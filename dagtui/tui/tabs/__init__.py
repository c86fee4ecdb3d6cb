"""The tabs beside the graph. A tab is a function from the session to rows; `table.TABS` lists them."""
