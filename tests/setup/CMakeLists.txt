weft_pytest(setup .)
