"""What a character, a party, a culture or a clan names in other files."""

from audit.rule import Topic

topic = Topic("troops", "What characters and parties name")
