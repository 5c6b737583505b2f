"""Every lesson, in teaching order. The side panel, the command line and the conformance tests read this list."""

from dataclasses import dataclass

from mllab.text import LANGUAGES, InputError, Text, listed, say, tr

FAMILIES = {
    "measures": tr("Data and measures"),
    "classification": tr("Classification"),
    "regression": tr("Regression"),
    "evaluation": tr("Evaluation"),
    "probability": tr("Probabilistic models"),
    "clustering": tr("Clustering"),
    "patterns": tr("Patterns and outliers"),
    "optimisation": tr("Optimisation"),
    "neural": tr("Neural networks"),
    "language": tr("Language"),
    "reinforcement": tr("Reinforcement learning"),
}


@dataclass(frozen=True)
class Entry:
    id: str
    family: str
    title: Text
    also: str = ""  # further words that the search box finds it by
    classifier: bool = False  # the evaluation lessons can train it
    opens: str = ""  # the kind of file that leads to it

    @property
    def package(self) -> str:
        return f"mllab.lessons.{self.family}.{self.id.replace('-', '_')}"


ENTRIES = (
    Entry(
        "workflow", "measures", tr("From data to knowledge"), "overview kdd process tasks leakage 概述 流程 数据挖掘"
    ),
    Entry("describe", "measures", tr("Describing data"), "attribute types missing histogram cdf 属性 直方图 经验分布"),
    Entry("normalize", "measures", tr("Normalisation"), "normalization scaling min-max z-score 归一化 标准化"),
    Entry("distances", "measures", tr("Distances"), "euclidean minkowski mahalanobis cosine metric 欧氏 闵氏 马氏"),
    Entry("similarity", "measures", tr("Similarity"), "jaccard dice tanimoto cosine matching 余弦 匹配"),
    Entry("correlation", "measures", tr("Correlation"), "pearson spearman mutual information 皮尔逊 互信息"),
    Entry("divergences", "measures", tr("Entropy and divergences"), "kl kullback hellinger total variation 交叉熵"),
    Entry("bregman", "measures", tr("Bregman divergences"), "convex itakura-saito kl 凸函数"),
    Entry("wasserstein", "measures", tr("Wasserstein distance"), "earth mover optimal transport emd 最优传输 推土机"),
    Entry("pca", "measures", tr("Principal components"), "dimension reduction covariance eigenvector 降维"),
    Entry(
        "tsne", "measures", tr("t-SNE"), "embedding manifold perplexity visualisation visualization 降维 可视化 流形"
    ),
    Entry("mapreduce", "measures", tr("MapReduce"), "hadoop spark storm distributed big data 分布式 大数据"),
    Entry("knn", "classification", tr("k nearest neighbours"), "neighbors", classifier=True),
    Entry("id3", "classification", tr("Decision tree (ID3)"), "entropy information gain", classifier=True),
    Entry("c45", "classification", tr("Decision tree (C4.5)"), "j48 gain ratio", classifier=True),
    Entry("cart", "classification", tr("Decision tree (CART)"), "gini entropy split", classifier=True),
    Entry(
        "pruning", "classification", tr("Pruning a tree"), "reduced error pessimistic cost complexity", classifier=True
    ),
    Entry("rules", "classification", tr("Rules from a tree"), classifier=True),
    Entry("oblique-tree", "classification", tr("Oblique tree"), "oc1 multivariate", classifier=True),
    Entry("random-forest", "classification", tr("Random forest"), "bagging ensemble", classifier=True),
    Entry("adaboost", "classification", tr("AdaBoost"), "boosting ensemble stump samme 提升 集成", classifier=True),
    Entry("naive-bayes", "classification", tr("Naive Bayes"), "posterior prior map", classifier=True),
    Entry("lda", "classification", tr("Discriminant analysis"), "fisher linear qda scatter 线性判别", classifier=True),
    Entry("logistic-regression", "classification", tr("Logistic regression"), "softmax 对数几率", classifier=True),
    Entry("svm", "classification", tr("Support vector machine"), "smo margin kernel", classifier=True),
    Entry("kernel-trick", "classification", tr("The kernel trick"), "feature map", classifier=True),
    Entry(
        "face-recognition",
        "classification",
        tr("Face recognition"),
        "eigenfaces fisherfaces lbp 特征脸 局部二值模式",
        opens="pictures",
    ),
    Entry("linear-regression", "regression", tr("Linear regression"), "least squares polynomial 最小二乘"),
    Entry("ridge-lasso", "regression", tr("Ridge and lasso"), "regularisation regularization l1 l2 sparse 正则化"),
    Entry("regression-tree", "regression", tr("Regression tree"), "cart"),
    Entry("gradient-boosting", "regression", tr("Gradient boosting"), "gbdt gbm xgboost ensemble residual 提升树"),
    Entry(
        "metrics",
        "evaluation",
        tr("Precision, recall and ROC"),
        "confusion matrix auc f1 threshold sensitivity 混淆矩阵 灵敏度 查准率 查全率",
    ),
    Entry("validation", "evaluation", tr("Cross-validation"), "hold-out k-fold leave-one-out bootstrap 留出 自助"),
    Entry("overfitting", "evaluation", tr("Overfitting"), "underfitting learning curve risk 欠拟合"),
    Entry("bias-variance", "evaluation", tr("Bias and variance"), "trade-off decomposition bagging 分解 权衡"),
    Entry("vc-dimension", "evaluation", tr("VC dimension"), "shatter structural risk 打散"),
    Entry("likelihood", "probability", tr("Likelihood: ML and MAP"), "mle prior posterior coin 极大似然 最大后验"),
    Entry("bayes-net", "probability", tr("Bayesian network"), "belief graphical explaining away 信念网 概率图"),
    Entry("hmm", "probability", tr("Hidden Markov model"), "forward viterbi baum-welch trellis 前向 维特比"),
    Entry("kmeans", "clustering", tr("k-means"), "lloyd centroid voronoi"),
    Entry("kmedoids", "clustering", tr("k-medoids (PAM)")),
    Entry("gmm", "clustering", tr("Gaussian mixture (EM)"), "expectation maximization soft 期望最大化"),
    Entry("agglomerative", "clustering", tr("Agglomerative clustering"), "hierarchical dendrogram linkage agnes 层次"),
    Entry("divisive", "clustering", tr("Divisive clustering"), "diana hierarchical dendrogram"),
    Entry("cure", "clustering", tr("CURE"), "representatives hierarchical 代表点"),
    Entry("chameleon", "clustering", tr("CHAMELEON"), "graph min-cut hierarchical"),
    Entry("dbscan", "clustering", tr("DBSCAN"), "density noise core 密度"),
    Entry("optics", "clustering", tr("OPTICS"), "density reachability 密度 可达"),
    Entry("denclue", "clustering", tr("DENCLUE"), "kernel density mean shift 密度"),
    Entry("spectral", "clustering", tr("Spectral clustering"), "graph laplacian normalized cut 拉普拉斯 图割"),
    Entry("clique", "clustering", tr("CLIQUE"), "grid subspace apriori 网格 子空间"),
    Entry("proclus", "clustering", tr("PROCLUS"), "projected subspace medoid 投影 子空间"),
    Entry("som", "clustering", tr("Self-organising map"), "kohonen self-organizing"),
    Entry(
        "cluster-validity",
        "clustering",
        tr("Choosing k"),
        "validity elbow silhouette davies-bouldin rand purity 轮廓系数 肘部 聚类评估",
    ),
    Entry("apriori", "patterns", tr("Association rules"), "basket itemset lift 购物篮 频繁项集", opens="baskets"),
    Entry("pagerank", "patterns", tr("PageRank"), "link graph random surfer markov 链接 网页排名", opens="edges"),
    Entry("outliers", "patterns", tr("Outlier detection"), "anomaly lof isolation forest z-score 异常检测 孤立森林"),
    Entry(
        "gradient-descent",
        "optimisation",
        tr("Gradient descent"),
        "momentum adam sgd learning rate optimization 动量 学习率",
    ),
    Entry("ga", "optimisation", tr("Genetic algorithm"), "evolution crossover mutation optimization"),
    Entry("pso", "optimisation", tr("Particle swarm"), "optimization"),
    Entry("cmaes", "optimisation", tr("CMA-ES"), "evolution strategy covariance optimization 进化策略"),
    Entry(
        "aco",
        "optimisation",
        tr("Ant colony"),
        "travelling traveling salesman tsp pheromone optimization 旅行商 信息素",
    ),
    Entry("perceptron", "neural", tr("Perceptron"), "rosenblatt xor threshold 感知器", classifier=True),
    Entry("activations", "neural", tr("Activation functions"), "sigmoid tanh relu softmax temperature"),
    Entry("backprop", "neural", tr("Backpropagation"), "bp chain rule gradient 链式法则"),
    Entry("mlp", "neural", tr("Multilayer perceptron"), "backpropagation deep learning", classifier=True),
    Entry("convolution", "neural", tr("Convolution"), "kernel stride padding pooling 池化"),
    Entry("cnn", "neural", tr("Convolutional network"), "lenet digits handwriting 手写数字"),
    Entry("cnn-architectures", "neural", tr("CNN architectures"), "lenet alexnet inception googlenet resnet"),
    Entry("resnet", "neural", tr("Residual network"), "shortcut skip vanishing gradient 梯度消失"),
    Entry("autoencoder", "neural", tr("Autoencoder"), "encoder decoder latent denoising 编码 去噪"),
    Entry("rnn", "neural", tr("Recurrent network"), "bptt sequence bidirectional 序列"),
    Entry("lstm", "neural", tr("LSTM"), "long short-term memory gate 门"),
    Entry("cooccurrence", "language", tr("Co-occurrence and SVD"), "one-hot lsa ppmi 独热"),
    Entry("nnlm", "language", tr("Neural language model"), "perplexity 困惑度"),
    Entry("word2vec", "language", tr("word2vec"), "cbow skip-gram embedding 词嵌入"),
    Entry("attention", "language", tr("Attention"), "transformer query key value"),
    Entry("transformer", "language", tr("Transformer"), "gpt llm self-attention mask next token 自注意力 大语言模型"),
    Entry("value-iteration", "reinforcement", tr("Value iteration"), "mdp bellman policy grid world 贝尔曼 策略迭代"),
    Entry("q-learning", "reinforcement", tr("Q-learning"), "sarsa temporal difference cliff exploration 时序差分"),
)
FIRST_LESSON = "kmeans"


def entry(lesson: str) -> Entry:
    for candidate in ENTRIES:
        if candidate.id == lesson.lower():
            return candidate
    names = listed(e.id for e in ENTRIES)
    raise InputError(tr("There is no lesson “{name}”. The lessons are: {names}.", name=lesson, names=names))


def neighbours(lesson: str) -> tuple[Entry | None, Entry | None]:
    """The lessons before and after it in the course."""
    course = (None, *ENTRIES, None)
    place = course.index(entry(lesson))
    return course[place - 1], course[place + 1]


def search(query: str) -> list[Entry]:
    """The lessons that every word fits, in either language. One whose id or title was typed comes first."""
    words = query.casefold().replace("-", "").split()

    def known_as(entry: Entry) -> str:
        titles = [say(title, language) for title in (entry.title, FAMILIES[entry.family]) for language in LANGUAGES]
        return " ".join([entry.id, entry.also, *titles]).casefold().replace("-", "")

    found = [entry for entry in ENTRIES if all(word in known_as(entry) for word in words)]

    def titled(entry: Entry) -> bool:
        return any(say(entry.title, language).casefold().startswith(query.strip().casefold()) for language in LANGUAGES)

    return sorted(found, key=lambda entry: (entry.id != query.strip().lower(), not titled(entry)))
