"""Matplotlib style sheets: `plt.style.use("woelib.styles.print")`, or `colour` or `slide`."""
