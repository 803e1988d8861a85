package text

// isStopWord reports whether an English word is grammar or small talk.
func isStopWord(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "these", "those", "some", "any", "each", "both", "all", "such",
		"i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "you", "your", "yours", "yourself",
		"he", "him", "his", "himself", "she", "her", "hers", "herself", "it", "its", "itself",
		"they", "them", "their", "theirs", "themselves",
		"what", "which", "who", "whom", "whose", "when", "where", "why", "how",
		"am", "is", "are", "was", "were", "be", "been", "being", "have", "has", "had", "having",
		"do", "does", "did", "doing", "will", "would", "shall", "should", "can", "could", "might", "must",
		"and", "or", "but", "nor", "if", "because", "as", "while", "so", "than", "then", "not", "no",
		"of", "at", "by", "for", "with", "about", "into", "to", "from", "in", "on", "up", "out", "over",
		"before", "after", "during", "between", "through", "until", "again", "more", "most", "other", "only",
		"there", "here", "too", "very", "just", "also",
		"ok", "okay", "yes", "yeah", "yep", "sure", "thanks", "thank", "please", "hi", "hey", "hello", "oh", "wow":
		return true
	}
	return false
}

// isStopCharacter reports whether r is a Chinese or Japanese particle or pronoun.
// A pair that holds one is seldom a word.
func isStopCharacter(r rune) bool {
	switch r {
	case '的', '了', '是', '在', '吗', '嗎', '呢', '吧', '啊', '呀', '哦', '很',
		'我', '你', '他', '她', '它', '们', '們', '这', '這', '那', '哪', '什', '怎', '么', '麼',
		'の', 'は', 'を', 'が':
		return true
	}
	return false
}
