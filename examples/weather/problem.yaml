name: Weather
uuid: 79c1e8fd-e413-4782-a357-2fbb14e81f5e
license: cc0
rights_owner: The hmm-verify contributors
validation: custom
