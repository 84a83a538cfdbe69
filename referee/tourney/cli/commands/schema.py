import click


@click.command("schema")
@click.option("--bot", is_flag=True, help="Print the schema of a bot.yaml instead.")
def command(bot: bool) -> None:
    """Print a config's JSON Schema, for editors.

    Save it as tourney.schema.json, and start the config with this line:

    \b
    # yaml-language-server: $schema=tourney.schema.json
    """
    import json
    from importlib.resources import files

    schema = json.loads(files("tourney.config").joinpath("config.schema.json").read_bytes())
    if bot:
        schema["$ref"] = "#/$defs/BotForm"
    click.echo(json.dumps(schema, indent=1))
