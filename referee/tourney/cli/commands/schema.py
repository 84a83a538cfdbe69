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

    from tourney.config.forms import BotForm, ConfigForm

    schema = (BotForm if bot else ConfigForm).model_json_schema()
    click.echo(json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1))
