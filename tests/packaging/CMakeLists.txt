weft_pytest(packaging . LABEL packaging)
