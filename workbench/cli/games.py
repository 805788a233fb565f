from workbench.cli.terminal import print_table


def games() -> None:
    """List the games that load by name."""
    from resources.games import playable_games

    rows = [
        (game.id, game.title, "paddle" if game.paddles else "joystick", "yes" if game.rules else "no", md5)
        for md5, game in playable_games().items()
    ]
    print_table(("id", "title", "controller", "score and lives", "MD5"), sorted(rows), text_columns=5)
